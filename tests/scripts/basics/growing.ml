# What grows or changes in place leaves its copies as they were.

var squares = {none: 0}
var kept = []
for i in 1..200 {
  squares["n" + text(i)] = i * i
  if i % 50 == 0 { kept = push(kept, squares) }
}
print(map(len, kept), squares.n7, squares["n200"], "n51" in fields(kept[1]))
assert(same(fields(squares), concat(["none"], ["n" + text(i) for i in 1..200])))

var names = ["a", "b"]
let before = names
names[1] = "c"
var pair = {first: "x", second: names}
let original = pair
pair.first = pair.second
print(before, names, original, pair)

# A list as a stack, in a top-level variable and in a local one.
var stack = vector(1..9)
stack = push(stack, 10)
let full = stack
for _ in 1..3 { stack = stack[1..len(stack) - 1] }
stack = push(stack, 0)
fn popped(items, times) {
  var rest = items
  for _ in 1..times { rest = rest[1..len(rest) - 1] }
  rest
}
print(len(full), stack, popped(["a", "b", "c", "d"], 2), popped([1, 2, "c", "d"], 2) @ [1, 1], popped(eye(2), 2))

# A row that is read in passing is not changed, and does not change.
var M = reshape(1..1000, [10, 100])
let (doubled, part) = (M[2] * 2, M[2][:])
M[2][1] = M[3][100] + M[2][1]
print(M[2, 1], M[2, 2], doubled[1], part[1])

fn longer(items, item) = push(items, item)
let base = longer(longer([1], 2), 3)
print(longer(base, 4), longer(base, 5), longer(longer(["a"], "b"), "c"))

# Positions count characters, in whatever order they are asked for, and after the text has grown.
var word = "åb€"
var letters = words(word, "")
for more in ["d", "é", "ffff", "ü"] {
  word += more
  letters = concat(letters, words(more, ""))
  for i in concat(len(word), shuffle(1..len(word)), 1) { assert(word[i] == letters[i]) }
}
print(word[3..5], len(word), lower("ABCXYZ @[`{ Long Enough"), lower("ABCDEFGHÉ"))

var A = zeros([3, 4])
A[2..3, 2..3] = [[1, 2], [3, 4]]
A[:, 4] = [5, 6, 7]
A[[3, 1], 1] = [8, 9]
A[1, 2..3] = -1
print(A)
print(nan in [1, nan], true in [0, 1], "1" in [1], [1, 2] in eye(2), [0, 1] in eye(2), nil in ["a", nil])
print(round(pi, 2), round([1250, -1251], -2), round(1e300, 20), round(-0.125, digits = 2))
print(format("{:.2f} {:.2f} {:.0f} {:,.1f} {:.9f}", 0.125, 0.375, 2.5, 1234567.25, 999999999.5))
