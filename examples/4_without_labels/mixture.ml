# A mixture explains data by a latent variable: the component that each point came from.
#
# The waiting times between eruptions of the geyser Old Faithful have two peaks. If we knew which
# kind each wait was, two means and variances would be easy to fit; and if we knew those, Bayes'
# rule would tell how likely each kind is. Expectation-maximisation takes the two steps in turn, and
# no round can lower the likelihood.

domain Minutes = real
let S = examples(column(dataset("faithful"), "waiting"), domain = Minutes)
let H = GaussianMixture(Minutes, 2)

let start = member(H, weights = [0.5, 0.5], means = [[60], [70]], covariances = [[[100]], [[100]]])
let rounds = iterates(em(H, start = start), S)
let risks = [risk(h, neg_log_likelihood, S) for h in rounds]
let h = rounds[len(rounds)]
let bell = erm(Gaussian, neg_log_likelihood, S)

let (means, spreads) = (flatten(h.means), sqrt(flatten(h.covariances)))
fn joint(k, wait) = h.weights[k] * density(normal(means[k], spreads[k]), wait)
fn chance_of_long(wait) = joint(2, wait) / (joint(1, wait) + joint(2, wait))

print(table([
  {kind: ["short", "long"][k], share: h.weights[k], mean: means[k], spread: spreads[k]}
  for k in 1..2
], digits = 3))
print(format("In {} rounds the risk falls from {:.3f} to {:.3f}; one component has {:.3f}.",
  len(rounds), risks[1], min(risks), risk(bell, neg_log_likelihood, S)))
print(table([{wait: w, "chance that it is long": chance_of_long(w)} for w in [60, 67, 75]], 3))
plot(S, h, bell, names = ["waits", "two components", "one"], title = "Waiting for Old Faithful")

assert_close(risks, sort(risks, descending = true))
assert(min(risks) < risk(bell, neg_log_likelihood, S))
# At rest, each weight is the mean probability of its kind.
assert_close(mean(map(chance_of_long, S.x)), h.weights[2], 1e-3)
