# Judging what was learned: on folds, and by its mistakes.

## The risk on each of the folds of S of what A learns from the others, on all cores. `folds` is
## their number, or a list of pairs (train, test) as `folds` gives. L is a loss or any fn(h, T).
##     mean(cross_validate(erm(Linear, cross_entropy, l2 = 0.01), zero_one, dataset("iris")))
fn cross_validate(A, L, S, folds = 5) {
  if kind(A) == "hypothesis" or kind(A) == "class" {
    error("cross_validate: A must be a learner, such as erm(H, L), not a " + kind(A))
  }
  repeat(_train_test_pairs(S, folds), fn(pair) {
    let (train, test) = pair
    if kind(L) == "loss" { risk(A(train), L, test) } else { L(A(train), test) }
  })
}

fn _train_test_pairs(S, k) = if kind(k) == "number" { folds(S, k) } else { k }

## The counts of the examples of S by true label, in rows, and by the prediction of h, in columns.
## Both are in the order of h.labels, or of S.labels for a plain function. With `named` it is a
## list of records, which prints as a table with the labels.
##     confusion(fn(x) = x > 1, examples([0, 1, 2, 3], [0, 1, 1, 1]))
fn confusion(h, S, named = false) {
  let Y = if kind(h) == "hypothesis" { h.labels } else { S.labels }
  if Y == nil or size(Y) == inf {
    error("confusion: the labels must be a finite set, not " + text(Y))
  }
  if S.labels == nil { error("confusion: the sample has no labels") }
  let position = fn(x) = index(Y, h(x))
  let guesser = if kind(h) == "hypothesis" { _on_domain_of(h, position) } else { position }
  let (guesses, k) = (predict(guesser, S), size(Y))
  let counts = reshape(_add_up(S.weights, (_label_places(Y, S) - 1) * k + guesses, k^2), [k, k])
  if not named { return counts }
  fn line(i) {
    var record = {"true label": Y[i]}
    for j in 1..k { record[format("as {}", Y[j])] = counts[i, j] }
    record
  }
  map(line, 1..k)
}

# The position in Y of each label of S.
fn _label_places(Y, S) {
  let cells = _label_cells(S)
  if any(missing(cells)) {
    error(format("the label of row {} is missing", argmax(missing(cells))) +
      "\nnote: complete(S) keeps the rows with no missing cell")
  }
  let coded = _cell_sets(S.labels)[1][3]
  if coded and same(Y, S.labels) { return cells }
  predict(fn(cell) = index(Y, if coded { S.labels[cell] } else { cell }), examples(cells))
}
