def run_estimator(name, stack, method):
    return method.estimator(name).measure(stack)
