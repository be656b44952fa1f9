# A learner can make no mistake on its sample, and still have any true risk.
#
# The memoriser repeats the label of each point that it has seen, and says 0 everywhere else. Its
# empirical risk is 0. But a new point is almost surely none of the old ones, so it is wrong on all
# that are labelled 1, however large the sample. Minimising the empirical risk is worth nothing
# until the class is restricted, as here to boxes.

# Points of the unit square, labelled 1 in a corner of this area.
distribution Corner(area) {
  x ~ uniform([0, 0], [1, 1])
  (x, all(x < sqrt(area)))
}

fn compare(area) {
  let D = Corner(area)
  let S = sample(D, 200)
  let (memory, box) = (memorize(S, default = 0), erm(Boxes(2), zero_one, S))
  {
    area: area,
    "memoriser: empirical": risk(memory, zero_one, S), "memoriser: true": risk(memory, zero_one, D),
    "box: empirical": risk(box, zero_one, S), "box: true": risk(box, zero_one, D),
  }
}

let rows = map(compare, [0.1, 0.5, 0.9, 0.99])
print("Risks after 200 examples. On the sample, the two learners cannot be told apart.")
print(table(rows, digits = 3))

for row in rows {
  assert(row["memoriser: empirical"] == 0 and row["box: empirical"] == 0)
  assert_close(row["memoriser: true"], row.area, tolerance = 0.003)
  assert(row["box: true"] < 0.1)
}
