projects:
  pier:
    id: pier
