# Noisy gradients lead to the minimum, if the steps shrink at the right pace.
#
# Each step draws one fresh example and moves against the gradient of its loss. Robbins and Monro
# showed that this reaches the minimum of a convex true risk when the rates add up to infinity, so
# that any distance can be covered, while their squares do not, so that the noise dies away. Rates
# like 1/k do both. A constant rate never settles, and 1/k^2 stops short.

let D = normal(3, 1)

hypothesis Centre : real {
  param w in real = 0
  fn predict(x) = w
}

loss half_square(h, x) = (h(x) - x)^2 / 2    # its true risk is least at the mean, w = 3

fn learner(rate) = robbins_monro(Centre, half_square, steps = 2000, rate = rate)
fn path(rate) = [h.w for h in iterates(learner(rate), D)]
let constant = path(fn(k) = 0.25)
let harmonic = path(fn(k) = 1 / (k + 1))
let hasty = path(fn(k) = 1 / (k + 1)^2)

fn late_error(ws) = sqrt(mean((ws[1001..2000] - 3)^2))
print("The root mean square distance from the minimum, over steps 1001 to 2000:")
print(table([
  {rate: "1/4", sum: inf, "sum of squares": inf, distance: late_error(constant)},
  {rate: "1/(k+1)", sum: inf, "sum of squares": pi^2 / 6 - 1, distance: late_error(harmonic)},
  {rate: "1/(k+1)^2", sum: pi^2 / 6 - 1, "sum of squares": pi^4 / 90 - 1,
    distance: late_error(hasty)},
], digits = 2))
plot(constant, harmonic, hasty, names = ["1/4", "1/(k+1)", "1/(k+1)^2"], x = "step k", y = "w",
  x_range = [0, 200], title = "Three schedules of rates on the way to w = 3")

# A constant rate r leaves the variance r / (2 - r). The product of all 1 - 1/(k+1)^2 is 1/2, so
# the hasty steps go half of the way on average, give or take 0.2.
assert_close(late_error(constant), sqrt(0.25 / 1.75), 0.08)
assert(late_error(harmonic) < 0.12 and late_error(hasty) > 0.6)
