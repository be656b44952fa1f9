# A richer class fits the sample better, and may predict worse.
#
# Each degree of polynomial contains the one before, so the error on the sample can only fall, until
# degree 9 passes through all ten points. But it has then fitted their noise too. The error on new
# points falls at first and then soars: that is overfitting. No predictor gets it below the
# variance of the noise.

let noise = 0.2
fn wave(x) = sin(pi * x)

distribution Measurements {
  x ~ uniform(-1, 1)
  y ~ normal(wave(x), noise)
  (x, y)
}

seed(7)    # most samples of ten leave a gap, in which degree 9 swings too far to draw
let S = sample(Measurements, 10)
let fits = [erm(Polynomial(degree), squared, S) for degree in 0..9]
let on_sample = [risk(h, squared, S) for h in fits]
let on_new = [risk(h, squared, Measurements) for h in fits]

print("Mean squared error of the least-squares polynomial of each degree:")
print(table([
  {degree: i - 1, "on the sample": on_sample[i], "on new points": on_new[i]} for i in 1..10
], digits = 3))
print(format("Degree {} predicts best. The noise alone costs {:.2f}.", argmin(on_new) - 1, noise^2))
plot(S, wave, fits[2], fits[4], fits[10], x_range = [-1, 1], y_range = [-2, 2],
  names = ["examples", "truth", "degree 1", "degree 3", "degree 9"],
  title = "Too stiff, about right, and too supple")

assert(all(on_sample[2..10] <= on_sample[1..9] + 1e-12), "a larger class never fits worse")
assert(on_sample[10] < 1e-9, "ten coefficients meet ten points")
assert(all(on_new >= noise^2), "the noise cannot be predicted")
assert(on_new[10] > 2 * min(on_new), "the best fit is far from the best predictor")
