fn f() { yield 1 }
