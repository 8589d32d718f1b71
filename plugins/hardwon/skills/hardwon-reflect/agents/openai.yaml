# Written by `hardwon install`. Delete this line to keep your own changes to this file.
policy:
  allow_implicit_invocation: false
