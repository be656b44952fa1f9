# What a loaded class is made of: it takes its methods from the classes here. See loading.c.

fn _always(value) = fn() = value

fn _loaded_method(formulas) {
  hypothesis Loaded : real {
    fn method(x) = _run_recording(formulas, _this_member(), x)
  }
  Loaded
}
