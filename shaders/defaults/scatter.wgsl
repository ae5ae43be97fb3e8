fn scatter(s: Surface) -> Copy {
    return usual_copy();
}
