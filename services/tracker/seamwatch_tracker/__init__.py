"""DeepSORT for conveyors: one tracker a camera, with state that can be saved and restored."""
