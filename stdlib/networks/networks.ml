# Networks as graphs, and networks that are built rather than learned.

## The network on a directed graph. Vertex 0 is the constant 1, and vertices 1..inputs are the
## input. Each edge (from, to) has one weight, in order, and every other vertex applies the
## activation to the weighted sum of its incoming edges. `outputs` lists vertices; one gives a
## number. With `steps`, which a graph with a cycle needs, all those vertices start at 0 and are
## updated at once that many times. With `labels` the outputs are the score for those labels.
##     Graph(2, [(0, 3), (1, 3), (2, 3)], [3], threshold)[[-1.5, 1, 1]]([1, 1])
hypothesis Graph(inputs, edges, outputs, activation, steps = nil,
  labels = nil) : real^inputs -> _graph_labels(outputs, activation, labels) {
  let wiring = _wiring(inputs, edges, outputs, steps != nil)
  param w in real^len(edges)

  # Vertex v stands at position v + 1 of a list.
  fn fire(vertices, v) {
    let incoming = wiring.vertices[v + 1].incoming
    activation(w[incoming] @ [vertices[edges[e][1] + 1].value for e in incoming])
  }

  fn score(x) {
    fn at_first(v) = if v == 0 { 1 } else if v <= inputs { x[v] } else { 0 }
    var vertices = [{value: at_first(v)} for v in 0..len(wiring.vertices) - 1]
    for step in 1..(if steps == nil { 1 } else { steps }) {
      let before = if steps == nil { nil } else { vertices }
      for v in wiring.order {
        vertices[v + 1].value = fire(if steps == nil { vertices } else { before }, v)
      }
    }
    [vertices[v + 1].value for v in outputs]
  }
}

fn _graph_labels(outputs, activation, labels) {
  if labels != nil { return labels }
  if len(outputs) > 1 { real^len(outputs) } else if activation == threshold { {0, 1} } else { real }
}

# The edges at each vertex, and the vertices that compute, each after all that it depends on.
fn _wiring(inputs, edges, outputs, may_cycle) {
  for (from, to) in edges {
    if not (from in 0..inf and to in inputs + 1..inf) {
      error(format("Graph: the edge {} must lead from a vertex, counted from 0, " +
        "to one above the inputs", (from, to)))
    }
  }
  let last = max(concat([inputs], [max(edge) for edge in edges]))
  if len(outputs) == 0 or not all([v in 0..last for v in outputs]) {
    error(format("Graph: outputs must list vertices from 0 to {}, not {}", last, outputs))
  }
  var vertices = [{incoming: [], targets: []} for v in 0..last]
  for e in 1..len(edges) {
    let (from, to) = edges[e]
    vertices[to + 1].incoming = push(vertices[to + 1].incoming, e)
    vertices[from + 1].targets = push(vertices[from + 1].targets, to)
  }
  if may_cycle { return {vertices: vertices, order: vector(inputs + 1..last)} }

  var waiting = [len(vertex.incoming) for vertex in vertices]
  var order = [v for v in 0..last if waiting[v + 1] == 0]
  for i in 1..last + 1 {
    if i > len(order) { error("Graph: the graph has a cycle, so it needs `steps`") }
    for to in vertices[order[i] + 1].targets {
      waiting[to + 1] -= 1
      if waiting[to + 1] == 0 { order = push(order, to) }
    }
  }
  {vertices: vertices, order: order[order > inputs]}
}

## A threshold network with one hidden layer that equals f on {0, 1}^d. For each point where f is 1
## it has a unit that fires there alone, and its output is the `or` of them.
##     boolean_network(fn(x) = x[1] != x[2], 2)([0, 1])
fn boolean_network(f, d) {
  if not (d in 1..20) { error(format("boolean_network: d must be from 1 to 20, not {}", d)) }
  let points = [a for a in {0, 1}^d if index({0, 1}, f(a)) == 2]
  network Boolean : {0, 1}^d -> {0, 1} {
    input |> dense(max(1, len(points)), threshold) |> dense(1)
  }
  if len(points) == 0 { return Boolean[concat(zeros(d), [-0.5, 1, -0.5])] }
  Boolean[concat(flatten(2 * points - 1), 0.5 - sum(points, axis = 2), ones(len(points)), [-0.5])]
}

## A ReLU network with one hidden layer whose graph joins the values of f at units + 1 evenly spaced
## points from a to b. Each unit bends the line at one of them.
##     approximate(fn(x) = x^2, 0, 1, 10)(0.55)
fn approximate(f, a, b, units) {
  if not (a < b and units in 1..inf) {
    error("approximate: it needs a < b, and a whole number of units from 1")
  }
  let knots = linspace(a, b, units + 1)
  let values = [f(x) for x in knots]
  let slopes = (values[2..units + 1] - values[1..units]) * units / (b - a)
  let bends = slopes - concat([0], slopes[1..units - 1])
  network Approximation : real -> real { input |> dense(units, relu) |> dense(1) }
  Approximation[concat(ones(units), -knots[1..units], bends, [values[1]])]
}
