# Ranking, and how good a ranking is.

## The member of H, a class with real scores, that best puts the examples of S in the order of their
## labels. It minimises the mean of log(1 + exp(s' - s)) over the pairs in which the example with
## the score s has the later label, plus l2 times the squared `param`s. Of more than 2^20 pairs it
## takes an even, random share, at least 8 for each example; h.fit.pairs is the share.
##     rank(Linear, examples([[1, 5], [2, 3], [4, 4], [3, 1]], [1, 2, 4, 3]), l2 = 0.01)
algorithm rank(H, S, l2 = 0, iterations = 500) {
  _rows(S, labelled = true)
  let pairs = _ordered_pairs(_label_ranks(S), S.weights)
  let T = _relabelled(S, zeros(len(S)))
  let H = class_for(H, T)
  if H.labels != real { error("rank: H must have real scores, as Linear(X) has, and not the labels " + text(H.labels)) }
  let decay = l2 * penalized(H)
  fn judged(w) {
    let scores = predict(H[w], T)
    let leads = scores[pairs.high] - scores[pairs.low]
    {w: w, scores: scores, leads: leads, objective: pairs.weights @ softplus(-leads) + decay @ w^2}
  }
  fn at_both_ends(high, low) = _add_up(high, pairs.high, len(S)) + _add_up(low, pairs.low, len(S))
  fn towards(aim, now) {
    var next = judged(aim)
    for halving in 1..20 {
      if next.objective <= now.objective { break }
      next = judged(project(H, (now.w + next.w) / 2))
    }
    next
  }

  # Each step fits H by least squares to where Newton's method would move each score by itself.
  var now = judged(params(erm(H, squared, T, l2 = l2)))
  for step in 1..iterations {
    let slopes = pairs.weights * sigmoid(-now.leads)
    let bends = slopes * sigmoid(now.leads)
    let firmness = 0.6 * at_both_ends(bends, bends) + 1e-9 * mean(bends) + 1e-300
    let targets = now.scores + at_both_ends(slopes, -slopes) / (2 * firmness)
    let aims = weighted(_relabelled(T, targets), firmness)
    let aim = params(erm(H, squared, aims, l2 = l2 / sum(firmness), start = now.w))
    let next = towards(aim, now)
    let gain = now.objective - next.objective
    if gain > 0 { now = next }
    yield H[now.w]
    if gain <= 1e-12 or step == iterations {
      let fit = {objective: now.objective, converged: gain <= 1e-12, iterations: step, pairs: pairs.share}
      return with(H[now.w], fit = fit)
    }
    progress("ranking", step, nil, now.objective)
  }
}

fn _label_ranks(S) = if size(S.labels) < inf { _label_positions("rank", S) } else { S.y }

# Pairs of positions (high, low) whose labels are in that order, with weights that add up to 1.
fn _ordered_pairs(ys, weights) {
  let ties = _ties(ys)
  let below = (ties.ends - ties.sizes)[ties.group]
  if sum(below) == 0 { error("rank: all the labels are the same") }
  let share = min(1, max(2^20, 8 * len(ys)) / sum(below))

  # Each example has `counts` partners, at even strides from a random start among those below it.
  let counts = ceil(share * below)
  let before = cumsum(counts) - counts
  let high = cumsum(_add_up(ones(len(ys)), before + 1, sum(counts)))
  let stride = below[high] / counts[high]
  let low = ceil((vector(1..len(high)) - before[high] - draw(uniform(0.001, 0.999), len(ys))[high]) * stride)
  let (high, low) = (ties.order[high], ties.order[low])
  let mass = stride * weights[high] * weights[low]
  {high: high, low: low, weights: mass / sum(mass), share: share}
}

# The positions in rising order of value, and in that order the number of each run of equal values;
# the runs' sizes, and where they end.
fn _ties(values) {
  if any(missing(values)) { error("a value is missing, so there is no order") }
  let order = argsort(values)
  let (sorted, n) = (values[order], len(values))
  let group = cumsum(concat([true], sorted[2..n] != sorted[1..n - 1]))
  let sizes = _tally(group, group[n])
  {order: order, group: group, sizes: sizes, ends: cumsum(sizes)}
}

fn _check_paired(name, a, b) {
  if len(a) != len(b) or len(a) < 2 {
    error(format("{} needs two lists of one length, 2 or more, not of {} and {}", name, len(a), len(b)))
  }
}

## The chance that a positive example scores above a negative one, with ties counting half. Of the
## two labels in ys, the one that sorts second is positive, unless `positive` names it. As auc(h, S),
## it judges the scores that h gives a sample.
##     auc([0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1])
fn auc(scores, ys, positive = nil) {
  if kind(ys) == "sample" { return _auc_of(scores, ys, positive) }
  _check_paired("auc", scores, ys)
  let labels = sort(unique(ys))
  if len(labels) != 2 or any(missing(labels)) { error(format("auc needs two labels, not {}", labels)) }
  let ties = _ties(scores)
  let hits = (ys == labels[if positive == nil { 2 } else { index(set(labels), positive) }])[ties.order]
  let p = sum(hits)
  (hits @ (ties.ends - (ties.sizes - 1) / 2)[ties.group] - p * (p + 1) / 2) / (p * (len(ys) - p))
}

fn _auc_of(h, S, positive) {
  if S.labels == nil { error("auc: the sample has no labels") }
  if _is_weighted(S) { error("auc: the sample is weighted") }
  if kind(h) != "hypothesis" or h.labels == nil or size(h.labels) == inf { return auc(predict(h, S), S.y, positive) }
  if size(h.labels) != 2 { error(format("auc needs two labels, not {}", h.labels)) }
  let favoured = if positive == nil { h.labels[2] } else { positive }
  fn score(x) {
    if _defines(h, "score") { margin(h, x, favoured) }
    else if _defines(h, "distribution") { log_density(h.distribution(x), favoured) }
    else { same(h(x), favoured) + 0 }
  }
  auc(predict(_on_domain_of(h, score), S), S.y, favoured)
}

## Kendall's tau-b: the pairs that a and b put in the same order less those that they do not, on a
## scale from -1 to 1 that allows for ties.
##     kendall_tau([1, 2, 3, 4], [1, 3, 2, 4])
fn kendall_tau(a, b) {
  _check_paired("kendall_tau", a, b)
  fn tied(ties) = ties.sizes @ (ties.sizes - 1) / 2
  let (n, by_b) = (len(a), _ties(b))
  let by_a = _ties(a[by_b.order])
  let ranks = by_b.group[by_a.order]
  let changes = by_a.group[2..n] != by_a.group[1..n - 1] or ranks[2..n] != ranks[1..n - 1]
  let runs = cumsum(concat([true], changes))
  let (pairs, in_a, in_b) = (n * (n - 1) / 2, tied(by_a), tied(by_b))
  if in_a == pairs or in_b == pairs { error("kendall_tau: one of the lists is constant, and so has no order") }
  let in_both = tied({sizes: _tally(runs, runs[n])})
  (pairs - in_a - in_b + in_both - 2 * _inversions(ranks)) / sqrt((pairs - in_a) * (pairs - in_b))
}

## The sum of the relevances in the order of falling score, the i-th over log2(i + 1), as a share of
## that sum in the best order. Equal scores share their places. Only the first k places count.
##     ndcg([0.9, 0.1, 0.5], [1, 3, 0])
fn ndcg(scores, relevances, k = inf) {
  _check_paired("ndcg", scores, relevances)
  if not all(relevances >= 0) { error("ndcg: a relevance must be a number, 0 or more") }
  let places = vector(1..len(scores))
  let discounts = (places <= k) / log2(places + 1)
  let ties = _ties(-scores)
  let gains = _add_up(relevances[ties.order], ties.group, len(ties.sizes)) / ties.sizes
  let best = discounts @ reverse(sort(relevances))
  if best == 0 { 0 } else { discounts @ gains[ties.group] / best }
}
