"""What can be shown, as data: pictures, sheets of them, colours and charts."""
