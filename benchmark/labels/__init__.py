"""Labels of tiers A to D, which scorers read and rules, judges and experts write."""
