# An algorithm finds clusters in any data, so its result has to be validated.
#
# The risk of k-means falls as k grows, and so cannot choose k. The silhouette can: for each point
# it compares the mean distance to its own cluster with that to the nearest other one, from -1 to 1.
# Data without clusters show what a silhouette is worth by itself. And where the true groups are
# known, the adjusted Rand index counts the pairs of points on which the two partitions agree,
# scaled so that chance gives 0 and full agreement 1.

distribution Corners {
  corner ~ uniform(1..4)
  noise ~ normal([0, 0], 0.12)
  (({0, 1}^2)[corner] + noise, corner)
}

let grouped = sample(Corners, 300)
let formless = sample(uniform([0, 0], [1, 1]), 300)

fn judged(k) {
  let h = kmeans(k, grouped)
  {
    k: k,
    risk: h.fit.objective,
    silhouette: silhouette(grouped, predict(h, grouped)),
    "without groups": silhouette(formless, predict(kmeans(k, formless), formless)),
    "adjusted Rand": adjusted_rand(predict(h, grouped), grouped.y),
  }
}

let rows = map(judged, 2..8)
let chosen = rows[argmax([row.silhouette for row in rows])]
print(table(rows, digits = 2))
print(format("The silhouette chooses k = {}, and the data were made from 4 groups.", chosen.k))
plot(rows, x = "k", y = ["silhouette", "without groups"],
  title = "The silhouette peaks at the true k")

assert(chosen.k == 4 and chosen["adjusted Rand"] > 0.95)
assert(chosen.silhouette > max([row["without groups"] for row in rows]) + 0.2)
