# A template is recovered from its deformations by making the deformation a latent variable.
#
# Each observed curve is one template, warped in time by an unknown amount, plus noise. The mean of
# the curves is a blur, because their peaks do not line up. Pattern theory models how the curves
# were made: the density of one is a mixture over the warps, and the template is its only parameter.

let n = 50
let times = linspace(0, 1, n)
let truth = exp(-((times - 0.38) / 0.05)^2) - 0.7 * exp(-((times - 0.6) / 0.05)^2)

# The matrix that reads a curve at the times t + bend sin(pi t), joining its points by lines.
fn warp(bend) = [relu(1 - (n - 1) * abs(times - t - bend * sin(pi * t))) for t in times]
let warps = map(warp, linspace(-0.12, 0.12, 7))

hypothesis Deformed : real^n {
  param template in real^n
  fn distribution() = mixture(ones(len(warps)), [normal(W @ template, 0.15) for W in warps])
}

let S = sample(member(Deformed, template = truth).distribution(), 150)
let blur = mean(S.x, axis = 1)

# A slightly warped template explains most curves too, and is a local minimum. So try three starts.
let fits = [erm(Deformed, neg_log_likelihood, S, start = W @ blur) for W in warps[3..5]]
let h = fits[argmin([g.fit.objective for g in fits])]

fn miss(curve) = norm(curve - truth) / norm(truth)
print(format("From {} curves, the mean misses the template by {:.0%}, and the model by {:.0%}.",
  len(S), miss(blur), miss(h.template)))
let peaks = argmax(S.x, axis = 2)
plot(S[argmin(peaks)], S[argmax(peaks)], x = times, names = ["early", "late"], title = "Two curves")
plot(truth, blur, h.template, x = times, names = ["template", "mean", "recovered"],
  title = "The template, from curves that do not line up")

assert(miss(h.template) < 0.15 and miss(blur) > 0.5)
