if a { 1 } elif b { 2 }
