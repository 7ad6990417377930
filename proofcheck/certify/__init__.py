"""From a program to the kernel's terms and obligations, back to text, and the test for "proved"."""
