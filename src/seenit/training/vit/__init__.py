"""A Vision Transformer, fine-tuned to tell each training picture from all the others."""
