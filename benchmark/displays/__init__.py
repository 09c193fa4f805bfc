"""Maps: colour scales, frames, boundary lines and the scene that the browser plays. See docs/browser.md."""
