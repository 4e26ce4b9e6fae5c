"""Tests of the tools that need more than a shell. $MRC is the compiler."""
