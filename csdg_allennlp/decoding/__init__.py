"""From scores to well-formed graphs, trees and names."""
