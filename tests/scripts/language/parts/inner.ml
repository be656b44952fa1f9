print("inner runs once")
var count = 0
fn bump() { count += 1 }
