"""The live loop: the engine that records events, and the advice that it gives."""
