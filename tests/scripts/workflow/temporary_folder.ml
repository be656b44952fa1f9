# A temporary folder holds files while its function runs, and is gone afterwards, also on an error.
fn can_write(folder) = attempt(fn() = write(folder + "/v.npy", [1, 2])).ok

let (folder, kept) = in_temporary_folder(fn(folder) {
  assert(can_write(folder))
  (folder, read_array(folder + "/v.npy"))
})
print(kept, can_write(folder))

let failed = attempt(fn() = in_temporary_folder(fn(folder) { can_write(folder); error(folder) }))
print(failed.ok, failed.error != folder, can_write(failed.error))
