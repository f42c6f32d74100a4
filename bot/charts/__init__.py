"""Pictures for replies. A chart is a module-level function from plain, picklable data to PNG bytes.

Importing these modules is cheap: matplotlib loads when the first chart is drawn.
"""
