# Samples: the built-in ones, and their parts chosen at random. A part shares its sample's rows.

## A well-known data set. Three are built in: "iris", four lengths of each of 150 flowers, labelled
## by species (Anderson 1935, Fisher 1936); "faithful", 272 eruptions of a geyser, without labels
## (Azzalini and Bowman 1990); and "penguins", 344 birds with some missing cells, labelled by species
## (Gorman and Palmer Station LTER). "fashion-mnist" (Zalando Research) is a pair (train, test) of
## samples of 28 x 28 images, from the files of Debian's dataset-fashion-mnist or from folder.
##     dataset("iris")
fn dataset(name, folder = "/usr/share/datasets/fashion-mnist") {
  if name in {"iris", "penguins"} { return _built_in_table(name + ".csv", "species") }
  if same(name, "faithful") { return _built_in_table("faithful.csv", nil) }
  if same(name, "fashion-mnist") { return (_images(folder, "train"), _images(folder, "t10k")) }
  error(format("there is no data set \"{}\"\nnote: there are iris, faithful, penguins and fashion-mnist", name))
}

fn _images(folder, part) {
  let stem = folder + "/" + part
  let ys = attempt(fn() = read_array(stem + "-labels-idx1-ubyte.gz"))
  if not ys.ok {
    error(ys.error + "\nnote: install dataset-fashion-mnist, or name the folder of its four files")
  }
  let labels = examples(ys.value, domain = 0..9)
  _read_images(stem + "-images-idx3-ubyte.gz", labels, interval(0, 1)^(28, 28))
}

## The examples of a sample, or the items of a list, in random order.
##     shuffle(dataset("iris"))[1]
fn shuffle(S) = S[_permutation(len(S))]

## The examples of S in random order, n at a time. The last batch has those that are left.
##     [len(B) for B in batches(dataset("iris"), 64)]
fn batches(S, n) {
  if n < 1 or n % 1 != 0 { error(format("batches: n must be a whole number from 1, not {}", n)) }
  let T = shuffle(S)
  let m = len(S)
  [T[(i - 1) * n + 1..min(i * n, m)] for i in 1..ceil(m / n)]
}

## Two parts of S at random, the first with round(fraction * len(S)) examples. With stratify, each
## part has its share of every label. With group, the name of a column, examples that agree there
## stay together, and the sizes come as near as whole groups let them.
##     let (train, test) = split(dataset("iris"), 0.7, stratify = true)
fn split(S, fraction, stratify = false, group = nil) {
  if not (0 <= fraction <= 1) {
    error(format("split: fraction must be from 0 to 1, not {}", fraction))
  }
  let T = shuffle(S)
  let m = len(S)
  let size = round(fraction * m)
  if (not stratify and same(group, nil)) or size == 0 or size == m {
    return (T[1..size], T[size + 1..m])
  }
  let first = if same(group, nil) {
    # Down the examples in order of label, take each one that carries a running share past a whole.
    let rank = _rank_by_label(T)
    floor(rank * size / m + 0.5) > floor((rank - 1) * size / m + 0.5)
  } else {
    _deal_groups(T, [size, m - size], stratify, group) == 1
  }
  let positions = vector(1..m)
  (T[positions[first]], T[positions[not first]])
}

## k pairs (train, test) at random, such that each example of S is in exactly one test part.
## stratify and group are as for split.
##     [len(test) for (train, test) in folds(dataset("iris"), 4)]
fn folds(S, k, stratify = false, group = nil) {
  let m = len(S)
  if k < 2 or k > m or k != floor(k) {
    error(format("folds: k must be a whole number from 2 to len(S), which is {}, not {}", m, k))
  }
  let T = shuffle(S)
  let fold = if not same(group, nil) {
    _deal_groups(T, ones(k), stratify, group)
  } else {
    ((if stratify { _rank_by_label(T) } else { vector(1..m) }) - 1) % k + 1
  }
  # With the folds in a row, and that row twice, every part is one slice.
  let order = argsort(fold)
  let twice = T[concat(order, order)]
  let sizes = _tally(fold, k)
  let ends = cumsum(sizes)
  [(twice[b + 1..a + m], twice[a + 1..b]) for (a, b) in zip(ends - sizes, ends)]
}

## A record for each column of S, with how many of its cells are missing and how many values
## differ; for numbers the least, mean and greatest, and for texts the commonest.
## Weights are ignored.
##     print(table(summary(dataset("iris"))))
fn summary(S) {
  if not _is_sample(S) { error("summary: S must be a sample") }
  let stored = _stored_by_column(S)
  [_summarize(_describe_column(S, i, stored), len(S)) for i in 1.._column_count(S)]
}

# A sparse column has fewer cells than there are rows, and the others are 0.
fn _summarize(about, rows) {
  let kept = about.role == "kept"
  let texts = if kept { set(about.cells) } else { about.texts }
  let cells = if kept { _number_values(about.cells) } else { about.cells }
  let known = cells[cells == cells]
  let (missing, unstored) = (len(cells) - len(known), rows - len(cells))
  let values = if unstored > 0 { push(known, 0) } else { known }
  let line = {
    column: about.name, role: about.role, kind: if same(texts, nil) { "number" } else { "text" },
    missing: missing, distinct: 0, min: nil, mean: nil, max: nil, commonest: nil,
  }
  if len(values) == 0 {
    line
  } else if line.kind == "number" {
    let distinct = len(unique(values))
    let average = mean(values) * (len(values) / (rows - missing))
    with(line, distinct = distinct, min = min(values), mean = average, max = max(values))
  } else {
    let counts = _tally(values, size(texts))
    with(line, distinct = sum(counts > 0), commonest = texts[argmax(counts)])
  }
}

# How often each of 1..n occurs.
fn _tally(numbers, n) = _add_up(ones(len(numbers)), numbers, n)

# Numbers the values from 1, in order of first appearance.
fn _number_values(values) {
  let X = set(values)
  [index(X, v) for v in values]
}

# The place of each example once they are sorted by label.
fn _rank_by_label(S) = argsort(argsort(_label_cells(S)))

# The part of each example. Each group in turn goes to the part that is furthest below its share.
fn _deal_groups(S, shares, stratify, name) {
  let groups = _number_values(column(S, name))
  let count = max(groups)
  if count < len(shares) {
    error(format("{} parts need as many groups, but column \"{}\" has {}", len(shares), name, count))
  }
  let sizes = _tally(groups, count)
  var order = _permutation(count)
  if stratify {
    var totals = zeros(count)
    for (g, y) in zip(groups, _label_cells(S)) { totals[g] += y }
    order = order[argsort((totals / sizes)[order])]
  }
  var filled = zeros(len(shares))
  var parts = zeros(count)
  var left = count
  for g in order {
    let is_owed = left <= sum(filled == 0)
    let part = argmin(if is_owed { filled } else { (filled + sizes[g] / 2) / shares })
    parts[g] = part
    filled[part] += sizes[g]
    left -= 1
  }
  parts[groups]
}
