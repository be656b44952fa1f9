# Intervals shatter two points but never three, so their VC dimension is 2.
#
# A class shatters a set of points if it can label them in every way. The VC dimension is the size
# of the largest set that it shatters. An interval that holds two points holds all between them, so
# 1, 0, 1 is out of its reach. Beyond the VC dimension, the number of labellings stops doubling and
# grows only as a polynomial: that is Sauer's lemma.

hypothesis Segments : real -> {0, 1} {
  param a in real
  param b in real
  fn predict(x) = a <= x <= b
}

fn interval_for(points, ys) {
  let S = examples(points, ys, real, {0, 1})
  let h = erm(Segments, zero_one, S)
  if risk(h, zero_one, S) > 0 { return "none" }
  if any(ys == 1) { format("from {:.3g} to {:.3g}", h.a, h.b) } else { "one that holds no point" }
}

for points in [[1, 2], [1, 2, 3]] {
  print("The points", points, if shatters(Segments, points) { "are shattered." } else { "are not." })
  print(table([{labels: ys, interval: interval_for(points, ys)} for ys in {0, 1}^len(points)]))
}

let rows = [{points: m, "all labellings": 2^m, "by intervals": growth(Segments, 1..m)} for m in 1..10]
plot(rows, log = "y", title = "Intervals fall behind from three points on")

assert(vc_dim(Segments) == 2)
assert(interval_for([1, 2, 3], [1, 0, 1]) == "none")
# Two of the m + 1 gaps, or no interval, make 1 + m (m + 1) / 2 labellings: just Sauer's bound.
for row in rows { assert(row["by intervals"] == sum(choose(row.points, 0..2))) }
