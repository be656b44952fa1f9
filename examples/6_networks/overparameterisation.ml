# A network with more weights than examples can fit anything, and still generalises.
#
# The same network and the same descent learn two samples: one labelled by a rule, and one by
# tossing a coin. Both end without a training error. So no bound that looks only at the class and
# the training error can explain why the first does well on new points: it would have to say the
# same of the second, whose true risk is exactly 1/2 (after Zhang and others 2017).

let (d, m) = (10, 100)

distribution Labelled(by_coin) {
  x ~ normal(zeros(d), 1)
  coin ~ bernoulli(0.5)
  (x, if by_coin { coin } else { threshold(x[1] + x[2]) })
}

network Wide : real^d -> {0, 1} { input |> dense(200, relu) |> dense(1) }
let descent = sgd(Wide, cross_entropy, rate = 0.1, momentum = 0.9, batch = m, epochs = 300)

fn run(D) {
  let S = sample(D, m)
  let path = iterates(descent, S)
  let errors = [risk(h, zero_one, S) for h in path]
  {
    errors: errors, fitted_at: argmin(errors),
    test: risk(path[len(path)], zero_one, sample(D, 2000)),
  }
}

let (rule, coin) = (run(Labelled(false)), run(Labelled(true)))
print(format("The network has {} weights, and each sample {} examples.", len(initial(Wide)), m))
print(table([
  {labels: name, "training error": min(r.errors), "after steps": r.fitted_at, "test error": r.test}
  for (name, r) in [("by a rule", rule), ("by a coin", coin)]
], digits = 2))
plot(rule.errors, coin.errors, names = ["labels by a rule", "labels by a coin"], x = "step",
  y = "training error", log = "x", title = "Noise takes longer to fit, but it is fitted")

assert(min(rule.errors) == 0 and min(coin.errors) == 0)
assert(rule.test < 0.2 and abs(coin.test - 0.5) < 0.05)
