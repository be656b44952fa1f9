# A loaded class gives no guarantee that rests on what the file cannot show.

let xs = linspace(0, 1, 400)
let (train, test) = split(examples(xs, xs > 0.3), 0.5)
let path = args[1] + "/h.model"

# The cut in this class came from the rows, though it looks like a constant.
fn around(h) {
  hypothesis Near : real -> {0, 1} {
    param shift in {0, 0.01}
    let vc_dimension = 0
    fn predict(x) = h(x + shift)
  }
  Near
}
save(member(around(erm(Thresholds, zero_one, train)), shift = 0), path)
let loaded = load(path)
print(attempt(fn() = certify(loaded, zero_one, train)).ok, attempt(fn() = validate(loaded, zero_one, train)).ok)
print(attempt(fn() = certify(erm(loaded.class, zero_one, train), zero_one, train)).ok)
print(attempt(fn() = loaded.vc_dimension).ok, certify(loaded, zero_one, test).method, validate(loaded, zero_one, test).method)
