# Your own loss says what a mistake really costs, and changes what is best to predict.
#
# A baker must bake before knowing the demand. A loaf left over wastes 1, and a customer turned away
# loses 4. Least squares predicts the mean demand, and runs out on half of the days. The least cost
# is at the quantile 4 / (4 + 1) of the demand, and minimising the baker's own loss finds it, with
# no need to know the distribution.

domain Orders = interval(10, 100)    # placed the day before

distribution Day {
  orders ~ uniform(10, 100)
  loaves_each ~ normal(2, 0.3)
  (orders, orders * loaves_each)
}

loss cost(h, x, y, waste = 1, shortage = 4) = waste * relu(h(x) - y) + shortage * relu(y - h(x))

let S = sample(Day, 1000)
let by_squares = erm(Linear(Orders), squared, S)
let by_cost = erm(Linear(Orders), cost, S)
let ideal = predictor(Orders, real, fn(x) = x * quantile(normal(2, 0.3), 0.8))

fn sold_out(h) = probability(Day, fn(day) = day[2] > h(day[1]))
print(table([
  {
    plan: name, "loaves for 50 orders": h(50), "days sold out": sold_out(h),
    "true cost": risk(h, cost, Day),
  }
  for (name, h) in [("least squares", by_squares), ("least cost", by_cost), ("ideal", ideal)]
], digits = 3))
plot(S[1..150], by_squares, by_cost, names = ["days", "least squares", "least cost"], x = "orders",
  y = "loaves", title = "When running out costs more, bake more")

assert_close(sold_out(by_cost), 0.2, 0.05)
assert(risk(ideal, cost, Day) <= risk(by_cost, cost, Day) < 0.8 * risk(by_squares, cost, Day))
