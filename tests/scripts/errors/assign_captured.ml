fn f() {
  var n = 0
  fn bump() { n += 1 }
}
