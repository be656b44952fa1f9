# Every way of parting a sample loses no row and repeats none.
let ids = vector(1..100)
let S = examples([{id: i, family: ceil(i / 5)} for i in ids], ids > 80)
fn ids_of(parts) = sort(flatten([column(part, "id") for part in parts]))

assert(same(ids_of([shuffle(S)]), ids) and not same(column(shuffle(S), "id"), ids))
assert(same([len(B) for B in batches(S, 32)], [32, 32, 32, 4]) and same(ids_of(batches(S, 32)), ids))
assert(same([len(split(S, f)[1]) for f in [0, 0.254, 0.256, 1]], [0, 25, 26, 100]))

fn apart(train, test) = not any([f in set(column(train, "family")) for f in column(test, "family")])
for trial in 1..10 {
  let (train, test) = split(S, 0.75, stratify = true)
  assert(len(train) == 75 and sum(train.y) == 15 and same(ids_of([train, test]), ids))
  let (first, second) = split(S, 0.75, group = "family")
  assert(len(first) == 75 and apart(first, second) and same(ids_of([first, second]), ids))

  let parts = folds(S, 3)
  assert(same([len(part[2]) for part in parts], [34, 33, 33]))
  assert(same(ids_of([part[2] for part in parts]), ids))
  for (rest, fold) in parts { assert(same(ids_of([rest, fold]), ids)) }
  for (rest, fold) in folds(S, 4, stratify = true) { assert(sum(fold.y) == 5) }
  for (rest, fold) in folds(S, 4, stratify = true, group = "family") {
    assert(len(fold) == 25 and sum(fold.y) == 5 and apart(rest, fold))
  }
}
print("ok")
