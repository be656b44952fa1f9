# Past the size at which a class can fit every example, its true risk can fall a second time.
#
# Take a network whose hidden layer is random and fixed, and fit its output by least squares. With
# as many units as examples there is just one exact fit, and its weights are huge. With more units
# there are many, and `erm` takes the one of least norm, which grows tamer as the choice grows
# (Belkin, Hsu, Ma and Mandal 2019).

let (d, m) = (8, 40)

distribution Noisy {
  x ~ normal(zeros(d), 1)
  noise ~ normal(0, 0.2)
  (x, sum(x) / sqrt(d) + noise)
}

hypothesis RandomLayer(units) : real^d -> real {
  let hidden = draw(normal(0, 1), [units, d])
  param w in real^units
  fn predict(x) = w @ relu(hidden @ x)
}

let test = sample(Noisy, 500)

fn measured(units) {
  let trials = repeat(15, fn() {
    let S = sample(Noisy, m)
    let h = erm(RandomLayer(units), squared, S)
    [risk(h, squared, S), risk(h, squared, test), norm(h.w)]
  })
  let (seen, unseen, length) = median(trials, axis = 1)
  {units: units, "training risk": round(seen, 6), "test risk": unseen, "norm of w": length}
}

let rows = map(measured, [2, 5, 10, 15, 20, 30, 36, 40, 44, 55, 80, 150, 400])
print("Medians of 15 trials, each with", m, "examples:")
print(table(rows, digits = 2))
plot(rows, x = "units", y = "test risk", log = "xy",
  title = "Double descent: the peak is at 40 units for 40 examples")

let risks = [row["test risk"] for row in rows]
assert(rows[argmax(risks)].units == m)
assert(min(risks[1..6]) < risks[1] and risks[len(risks)] < min(risks[1..6]))
for row in rows { assert((row["training risk"] == 0) == (row.units >= m)) }
