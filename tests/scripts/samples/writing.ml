# What is written reads back the same.
fn path(name) = args[1] + "/" + name
let notes = ["=1+1", "a, \"b\"\nc", " x ", "NA", "'@x", nil]
let sizes = [0.1 + 0.2, -1e-300, 1e22, 1 / 3, 5, nan]
let S = examples([{note: n, size: s} for (n, s) in zip(notes, sizes)], [1, 0, 1, 0, 1, nan])
for name in ["s.csv", "s.tsv", "s.csv.gz"] {
  write(path(name), S)
  let T = read(path(name), label = "y")
  assert(same(column(T, "note"), notes) and same(column(T, "size"), sizes) and same(T.y, S.y), name)
}

let A = [[1.5, 2], [3, -4]]
write(path("a.csv"), A)
write(path("a.npy"), single(A))
assert(same(read(path("a.csv")).x, A) and same(read_array(path("a.npy")), A))

write(path("r.csv"), [{id: "007", good: true}, {good: false, id: "-1"}])
let R = read(path("r.csv"), keep = ["id"])
assert(same(column(R, "id"), ["007", "-1"]) and same(column(R, "good"), [true, false]))

write(path("c.csv"), {id: ["a", "b"], p: [0.1, 0.2], n: 1..2})
let C = read(path("c.csv"), keep = ["id"])
assert(same(column(C, "id"), ["a", "b"]) and same(column(C, "p"), [0.1, 0.2]))
for wrong in [{a: [1, 2], b: [1]}, {a: 1}] { assert(not attempt(fn() = write(path("c.csv"), wrong)).ok) }

# A write that fails half way leaves the old file.
assert(not attempt(fn() = write(path("a.csv"), [{a: 1}, {b: 2}])).ok)
assert(same(read(path("a.csv")).x, A))
print("ok")
