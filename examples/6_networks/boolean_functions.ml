# One hidden layer of threshold units computes any Boolean function.
#
# For each point a at which f is 1, take a unit with the weights 2a - 1 and the offset 1/2 - sum(a).
# It fires at a and nowhere else. The output is the "or" of those units. The price is size: this
# may take 2^d units, and counting shows that for most functions any network is exponential in d.

domain Bits = {0, 1}^3

hypothesis Lookup(ones_at) : Bits -> {0, 1} {
  fn hidden(x) = threshold([(2 * a - 1) @ x + 0.5 - sum(a) for a in ones_at])
  fn predict(x) = threshold(sum(hidden(x)) - 0.5)
}

fn network_for(f) = member(Lookup([a for a in Bits if f(a) == 1]))

fn parity(x) = sum(x) % 2
let h = network_for(parity)
print(table([
  {input: x, "hidden units": h.hidden(x), output: h(x), parity: parity(x)} for x in Bits
]))

# A truth table is a list of 8 bits. `boolean_network` is the same construction, in `dense` layers.
fn is_computed(truth) {
  let g = boolean_network(fn(x) = truth[index(Bits, x)], 3)
  same([g(x) for x in Bits], truth)
}
let computed = sum([is_computed(truth) for truth in {0, 1}^8])
print("Of the 256 functions of three bits, the construction computes", computed)

for x in Bits { assert(h(x) == parity(x) and sum(h.hidden(x)) == parity(x)) }
assert(computed == 2^(2^3))
