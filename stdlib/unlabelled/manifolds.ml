# Coordinates from distances: given ones, or those along a curved manifold.

## Classical scaling: an m x k matrix of points whose distances come near the given ones, exactly if
## those are of points in real^k. It takes a matrix of dissimilarities or a sample.
##     mds(1, [[0, 1, 3], [1, 0, 2], [3, 2, 0]])
algorithm mds(k, distances) {
  let items = _compared_items("mds", distances)
  let (m, width) = (len(items.rows), len(items.rows[1]))
  let found = min([_at_least_one("mds: k", k), m, width])
  let places = if items.square { _classical_scaling(found, items.rows^2, items.weights) } else {
    let axes = _principal_axes(found, items.rows, items.weights)
    axes.components @ transpose(items.rows - axes.mean)
  }
  _embedding(k, places)
}

# A row of places for each coordinate becomes k columns, of which the spare ones are 0.
fn _embedding(k, places) {
  transpose(concat(_oriented(places), zeros([k - len(places), len(places[1])])))
}

# The leading eigenvectors of the inner products about the mean, which the squared distances give.
fn _classical_scaling(k, squares, weights) {
  let roots = sqrt(weights / sum(weights))
  fn centred(V) = V - outer(V @ roots, roots)
  fn times_inner(V) = centred(centred(V) * roots @ squares * roots) / -2
  let m = len(roots)
  var top = if _suits_lanczos(m, k) { _lanczos(times_inner, m, k, m / 3) }
  if top == nil {
    let inner = centred(transpose(centred(squares * roots * _column(roots)))) / -2
    top = eigen((inner + transpose(inner)) / 2, k)
  }
  let values = where(top.values > 1e-14 * top.values[1], top.values, 0)
  transpose(top.vectors * sqrt(max(values, 0))) / roots
}

## An m x k matrix of points whose distances come near those along the manifold of S: the shortest
## paths when each row is joined to its nearest `neighbours`.
##     isomap(1, examples([[cos(t), sin(t)] for t in linspace(0, 5, 6)]), neighbours = 2)
algorithm isomap(k, S, neighbours = 10) {
  let (rows, weights) = (_double_rows(S), S.weights)
  let (near, lengths) = _neighbour_graph(rows, weights,
    _at_least_one("isomap: neighbours", neighbours))
  let paths = _shortest_paths(near, lengths)
  if max(paths[1]) == inf { _refuse_parts(rows, weights, neighbours, paths) }
  _embedding(k, _classical_scaling(min(_at_least_one("isomap: k", k), len(rows)), paths^2, weights))
}

# For each row the positions of its neighbours, and the lengths of the edges to them; inf is no
# edge.
fn _neighbour_graph(rows, weights, neighbours) {
  let (near, lengths) = _neighbours(rows, rows, min(neighbours + 1, len(rows)))
  # A row of weight 2 fills two places in a list of neighbours, its own list too.
  let places = reshape(max(weights, 1)[flatten(near)], shape(near))
  (near, where(cumsum(places, axis = 2) - places <= neighbours, lengths, inf))
}

fn _refuse_parts(rows, weights, neighbours, paths) {
  let parts = len(unique(argmin(paths == inf, axis = 2)))
  var enough = 2 * neighbours
  while enough < sum(max(weights, 1)) and
    not _is_connected(_neighbour_graph(rows, weights, enough)) {
    enough *= 2
  }
  error(format("isomap: with {} neighbours the rows fall into {} parts; ", neighbours, parts) +
    format("no path leads from row 1 to row {}", argmax(paths[1])) +
    format("\nnote: neighbours = {} joins them, but may cut across the manifold", enough) +
    format("\nnote: or map one cluster at a time, as from cut(linkage(S, \"single\"), {})", parts))
}

fn _is_connected(graph) {
  let (near, lengths) = graph
  let is_edge = flatten(lengths < inf)
  let (from, to) = (flatten(_column(vector(1..len(near))) + 0 * near)[is_edge],
    flatten(near)[is_edge])
  var reached = vector(1..len(near)) == 1
  var leaving = reached[from] != reached[to]
  while any(leaving) {
    reached[concat(from[leaving], to[leaving])] = true
    leaving = reached[from] != reached[to]
  }
  all(reached)
}

## The dimension of the manifold on which the distinct rows of S lie, by the likelihood of the
## distances to their nearest `neighbours` (Levina and Bickel 2004). It need not be whole.
##     intrinsic_dim(examples([[cos(t^2), sin(t^2)] for t in 1..500]))
algorithm intrinsic_dim(S, neighbours = 20) {
  if _at_least_one("intrinsic_dim: neighbours", neighbours) < 2 {
    error("intrinsic_dim needs at least 2 neighbours")
  }
  let rows = unique(_double_rows(S))
  if len(rows) == 1 { return 0 }
  if len(rows) == 2 { return 1 }
  let k = min(neighbours, len(rows) - 1)
  let lengths = _neighbours(rows, rows, k + 1)[2]
  min(dim(S.domain), 1 / mean(log(lengths[:, [k + 1]] / lengths[:, 2..k])))
}
