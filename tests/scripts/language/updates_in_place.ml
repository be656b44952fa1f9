# What is updated in place must give what a copy would, and leave other names alone.
var queue = vector(1..100)
var pairs = [(i, "a") for i in 1..100]
var state = {rows: [[i, -i] for i in 1..100], text: "", all: [0]}
let (first_queue, first_pairs, first_state) = (queue, pairs, state)
var midway = nil
for i in 101..1000 {
  queue = queue[2..len(queue)]
  queue = push(queue, i)
  pairs = pairs[2..len(pairs)]
  pairs = concat(pairs, [(i, "a")])
  state.rows = state.rows[2..len(state.rows)]
  state.rows = concat(state.rows, [[i, -i]])
  state.all = concat(state.all, i)
  state.text += "x"
  state.text = state.text + "y" + text(i % 10)
  if i == 500 { midway = (queue, pairs, state) }
}
fn holds(queue, pairs, state, last) {
  let kept = last - 99..last
  let text = join([format("xy{}", i % 10) for i in 101..last], "")
  same(queue, vector(kept)) and same(pairs, [(i, "a") for i in kept]) and
    same(state, {rows: [[i, -i] for i in kept], text: text, all: concat(0, vector(101..last))})
}
print(holds(first_queue, first_pairs, first_state, 100), holds(midway[1], midway[2], midway[3], 500),
      holds(queue, pairs, state, 1000))

# A list changes its form when its items come to allow, or to forbid, that.
var mixed = concat(["a"], vector(1..20))
mixed = mixed[2..21]
print(same(mixed, vector(1..20)))
mixed = concat(mixed, ["b"])
var truths = vector(1..3) > 1
truths = concat(truths, 5)
print(mixed[20..21], truths)

fn aliases(cut) {
  var xs = vector(1..50)
  let ys = xs
  xs = if cut { xs[2..50] } else { xs }
  var zs = ys + 0
  zs = concat(zs, zs[1..2])
  zs = concat(zs, zs)
  (len(xs), len(ys), len(zs))
}
print(aliases(true))

fn held_row() {
  var A = zeros([2, 100])
  let row = A[1]
  A[1, 1] = 7
  (A[1, 1], row[1])
}
print(held_row())

var counts = {}
for word in words("a b a c a b") {
  if word in fields(counts) { counts[word] += 1 } else { counts[word] = 1 }
}
print(counts, 1 in fields(counts), kind(fields(counts)))

var letter = "abc"[1]
letter += "z"
print(letter, "abc"[1])

# Lists that are filled in turn end as a matrix, however the loop is left and whoever looks.
var groups = [[], []]
for i in 0..5 { groups[i % 2 + 1] = push(groups[i % 2 + 1], i) }
var watched = [[], []]
fn is_square() = same(watched, [[0, 2], [1, 3]])
var squares = 0
for i in 0..5 {
  watched[i % 2 + 1] = push(watched[i % 2 + 1], i)
  squares += is_square()
}
fn dealt(count) {
  var hands = [[], [], []]
  for round in 1..10 {
    for k in 1..3 { hands[k] = push(hands[k], round * k) }
    if round == count { break }
  }
  hands
}
print(same(groups, [[0, 2, 4], [1, 3, 5]]), squares, same(dealt(2), [[1, 2], [2, 4], [3, 6]]))
