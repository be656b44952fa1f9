var scale = 10
hypothesis Shifted(k) : real -> real {
  let power = k + 1
  param w in real^2 = [1, 2]
  param side in {"left", "right"} = "right"
  bias b in real
  fn turn(x) = if side == "left" { -x } else { x }
  fn predict(x) = scale * w[1] * turn(x)^power + b
}
let H = Shifted(2)
scale = 1000
print(H)
print(initial(H), penalized(H), H.power)
let h = member(H, side = "left", b = 1)
print(h)
print(h(2), h.turn(2), h.side, h.power, h.class == H, h.domain, h.fit, params(h))
print(H[[2, 0, 2, 0]](1), with(h, fit = {note: 1}).fit, h.fit)

hypothesis Tiny : real -> {0, 1} {
  param t in {1, 2}
  param up in {false, true}
  fn predict(x) = (x > t) == up
}
print(size(Tiny), [(g.t, g.up, g(1.5)) for g in Tiny])
