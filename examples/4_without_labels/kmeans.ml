# Partitional clustering is risk minimisation: k centres, and the squared distance to the nearest.
#
# Lloyd's iteration takes turns. It gives each point to its nearest centre, and then moves each
# centre to the mean of its points. Neither turn can raise the risk, so it comes to rest, but
# perhaps at a local minimum. That is why `kmeans` tries many starts unless it is given one.

let sources = [[0, 0], [0, 5], [12, 2.5]]

distribution Clouds {
  source ~ uniform(1..3)
  noise ~ normal([0, 0], 0.8)
  sources[source] + noise
}

loss distortion(h, x) = sum((x - h.centres[h(x)])^2)

let S = sample(Clouds, 240)
fn risks_from(start) = [risk(h, distortion, S) for h in iterates(kmeans(3, start = start), S)]
let lucky = risks_from([[2, 2], [3, 3], [4, 2]])
let unlucky = risks_from([[0, 2], [12, 2], [12, 3]])    # two centres share one cloud
let h = kmeans(3, S)

print(format("From three centres close together, the risk goes from {:.3f} to {:.3f}.",
  lucky[1], min(lucky)))
print(format("From two centres in one cloud, it comes to rest at {:.3f}.", min(unlucky)))
print(format("The best of 20 starts has {:.3f}; the noise alone gives 2 * 0.8^2 = 1.28.",
  risk(h, distortion, S)))
plot(examples(S.x, predict(h, S), labels = h.labels), h, to_scale = true,
  title = "Three centres divide the plane")

for risks in [lucky, unlucky] { assert_close(risks, sort(risks, descending = true)) }
assert(risk(h, distortion, S) < 1.7 and min(unlucky) > 3)
for source in sources { assert(norm(h.centres[h(source)] - source) < 0.5) }
