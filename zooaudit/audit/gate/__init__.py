"""`zooaudit gate`: what a change makes worse."""
