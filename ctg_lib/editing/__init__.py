"""Our methods for shortening, lengthening or restyling a text that the user brings."""
