"""The five services that do the stages, from their queues and on request."""
