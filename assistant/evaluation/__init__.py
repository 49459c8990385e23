"""Holds answers to the accepted responses: cases, the grader, figures and reports."""
