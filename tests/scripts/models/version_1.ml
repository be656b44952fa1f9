# The files in version_1/ were saved in format 1 by version_1/make.txt, and are never made again:
# every later Hypo must read them whole.

let h = load(here("version_1/records.model"))
print(h, h.domain, h.labels)
print(h({maths: 10, city: "Kiel"}), h.score({maths: 10, city: "Kiel"}))

let net = load(here("version_1/network.model"))
print(net.class)
print(net.layers[3].W, net([3, 1]), net([-3, 1]))

let chain = load(here("version_1/pipeline.model"))
print(chain([nan, 6]), len(chain.stages), chain.stages[1].fill)

assert_close(log_density(load(here("version_1/density.model")).distribution(), 3), -log(8 * pi) / 2 - 0.5)

let iris = load(here("version_1/iris.model"))
print(iris.fit.converged, attempt(fn() = validate(iris, zero_one, dataset("iris")[41..60])).error)

# Both learned y = floor(x / 100) at x = 1..300; there are enough points for a k-d tree.
let (near, forks) = (load(here("version_1/knn.model")), load(here("version_1/tree.model")))
assert_close(predict(near, vector(1..298) + 0.6), (floor(vector(1..298) / 100) + floor(vector(2..299) / 100)) / 2)
assert_close(predict(forks, vector(1..300)), floor(vector(1..300) / 100))

let sets = load(here("version_1/sets.model"))
print(sets.class, sets.data)
