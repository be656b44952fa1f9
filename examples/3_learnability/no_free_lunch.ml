# No free lunch: every learner fails on some problem that another learner finds easy.
#
# Take 2 m points, and show the learner m examples. Half of the points or more stay unseen, and if
# any labelling is possible, the seen ones say nothing of them. So for every learner there is a
# labelling, free of noise, on which its expected risk is at least 1/4, and on which its risk is
# 1/8 or more with probability at least 1/7. To learn, one must assume something.

let m = 3
domain Points = 1..2 * m

fn defeat(name, A) {
  let worst = no_free_lunch(A, Points, m)
  {
    learner: name,
    "worst labelling": [y for ((x, y), _) in outcomes(worst.distribution)],
    "expected risk": worst.expected_risk,
    "P(risk >= 1/8)": worst.failure_rate,
  }
}

let rows = [
  defeat("memoriser", memorize(default = 0)),
  defeat("nearest neighbour", knn(1)),
  defeat("best threshold", erm(Thresholds, zero_one)),
  defeat("best interval", erm(Intervals, zero_one)),
]
print("Each learner was run on all labellings of 6 points, and all samples of 3.")
print(table(rows, digits = 3))

for row in rows { assert(row["expected risk"] >= 1 / 4 and row["P(risk >= 1/8)"] >= 1 / 7) }
# Where all labels are 1, the memoriser errs on each point that all m draws missed.
assert_close(rows[1]["expected risk"], (1 - 1 / (2 * m))^m)
