"""The device's side of the bill-validator protocols: SSP and eSSP, CCNET, ID-003 and pulse."""
