# Rademacher complexity measures a class by how well it can fit pure noise.
#
# Give each point a random sign, and find the member whose predictions, read as -1 and 1, agree best
# with the signs. The mean of that correlation is 1 for a class that can fit anything, and near 0
# for one that cannot be fooled. It needs only the sample, and with probability 1 - delta every
# member has a true risk of at most its empirical risk + Rad + 3 sqrt(ln(2 / delta) / (2 m)).

distribution Noisy {
  x ~ uniform(0, 1)
  wrong ~ bernoulli(0.1)
  (x, (0.3 < x < 0.7) != wrong)
}

fn complexities(m) {
  let S = sample(Noisy, m)
  fn of(H) = rademacher(H, S, draws = 200).value
  {points: m, thresholds: of(Thresholds), intervals: of(Intervals), "five intervals": of(IntervalUnions(5))}
}

let rows = map(complexities, [4, 10, 30, 100, 300, 1000])
print("How well each class correlates with random signs:")
print(table(rows, digits = 3))
plot(rows, log = "x", title = "Noise is harder to fit on more points")

let S = sample(Noisy, 1000)
let h = erm(Intervals, zero_one, S)
let certificate = certify(h, zero_one, S, method = "rademacher")
print(certificate)

assert(risk(h, zero_one, Noisy) <= certificate.bound)
assert_close(rows[2]["five intervals"], 1)    # they shatter 10 points
# Of the 16 patterns of 4 signs, an interval matches 11, and all but one sign of the other 5.
assert_close(rows[1].intervals, (11 + 5 / 2) / 16)
# Massart's lemma, for the m + 1 labellings that thresholds make.
for row in rows { assert(row.thresholds <= sqrt(2 * log(row.points + 1) / row.points)) }
