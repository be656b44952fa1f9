# Boosting.

## AdaBoost (Freund and Schapire 1997; for more labels, SAMME). Each round takes the member of H
## with the fewest mistakes, gives it a say by how few those are, and gives the examples that it got
## wrong more weight. It stops early at a member that makes no mistake, or is no better than chance.
## It yields after each round.
##     adaboost(Stumps, dataset("iris"), rounds = 10).says
algorithm adaboost(H, S, rounds = 50) {
  _at_least_one("adaboost: rounds", rounds)
  let H = class_for(H, S)
  if H.labels == nil or size(H.labels) == inf { error("adaboost: H needs a finite set of labels") }
  let Committees = Vote(H, rounds)
  var members = zeros([rounds, len(initial(H))])
  var says = zeros(rounds)
  var weights = ones(len(S))
  var used = 0
  for round in 1..rounds {
    let T = weighted(S, weights)
    let h = erm(H, zero_one, T)
    let wrong = losses(h, zero_one, S)
    let mistakes = max(wrong @ (weights * S.weights) / (weights @ S.weights), 1e-16)
    let odds = (1 - mistakes) / mistakes * (size(H.labels) - 1)
    if odds <= 1 + 1e-12 and round > 1 { break }
    members[round..rounds] = params(h)
    says[round] = max(log(odds) / 2, 1e-12)
    used = round
    yield Committees[concat(flatten(members), says)]
    if mistakes == 1e-16 { break }
    weights *= 1 + (odds - 1) * wrong
    weights /= max(weights)
    progress("boosting", round, rounds)
  }
  with(Vote(H, used)[concat(flatten(members[1..used]), says[1..used])], fit = {rounds: used})
}

## The weighted votes of n members of H, whose flat parameters are the rows of `members`.
##     size(Vote(Thresholds, 3))
hypothesis Vote(H, n) : H.domain -> H.labels {
  let Y = H.labels
  param members in real^(n, len(penalized(H)))
  param says in real^n
  fn score(x) {
    let votes = [index(Y, H[members[i]](x)) for i in 1..n]
    if size(Y) == 2 { says @ (2 * votes - 3) } else { [says @ (votes == k) for k in 1..size(Y)] }
  }
}
