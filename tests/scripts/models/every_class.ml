# A loaded hypothesis predicts as the original does, on a sample and at a point, and can be saved
# again.
import "classes.ml"

let path = args[1] + "/h.model"

fn agree(a, b) {
  if not same(a, b) { assert_close(a, b, 1e-6) }
}

for (name, h, S) in kinds {
  save(h, path)
  save(load(path), path)
  let loaded = load(path)
  agree(predict(loaded, S), predict(h, S))
  agree(loaded(S[2][1]), h(S[2][1]))
  assert(same(params(loaded), params(h)) and same(loaded.fit, h.fit), name)
  assert(text(loaded.domain) == text(h.domain) and text(loaded.labels) == text(h.labels), name)
}
print("all agree")
