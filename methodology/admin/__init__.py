from methodology.admin import rows, versions

__all__ = ["rows", "versions"]
