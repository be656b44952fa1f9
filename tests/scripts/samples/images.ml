# Image i of these files is black, but for 51 i at row 1, column 2 and 255 in the last corner.
let (train, test) = dataset("fashion-mnist", "files/images")
assert(same(train.y, [9, 0]) and same(test.y, [3]) and same(train.domain, interval(0, 1)^(28, 28)))
let (image, label) = train[2]
assert(image[1, 2] == 0.4 and image[28, 28] == 1 and sum(image) == 1.4)
assert(same(column(train, 2), [0.2, 0.4]))
print("ok")
