var chain = nil
for i in 1..300000 { chain = (i, chain) }
var other = nil
for i in 1..300000 { other = (i, other) }
print(chain[1], attempt(fn() = same(chain, other)).error)
chain = nil
