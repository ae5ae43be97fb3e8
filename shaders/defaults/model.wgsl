fn model(m: ModelPoint) -> Finish {
    return m.finish;
}
