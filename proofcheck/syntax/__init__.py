"""Proof files as data: their trees, and the way from text to trees and back."""
